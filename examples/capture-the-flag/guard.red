;redcode-88
;name Guard
;author matchyard
;strategy Looks for cells whose B field is not zero. The Flag's counter falls on every cycle, so a cell that
;strategy changes while the Guard watches is taken for the Flag, and made an endless loop. Others are bombed.
;assert CORESIZE == 8000

cursor  dat     #0, #0
scan    jmz     scan, <cursor
        slt     #last-cursor, cursor    ; not this code
        jmp     scan
        mov     @cursor, seen
        cmp     @cursor, seen
        jmp     save
        mov     bomb, @cursor
        jmp     scan
save    mov     haven, @cursor
        jmp     scan
haven   jmp     0, 0
bomb    dat     #0, #0
seen    dat     #0, #0
last    end     scan
