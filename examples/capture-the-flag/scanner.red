;redcode-88
;name Scanner
;author matchyard
;strategy Looks at every third cell, and covers what it finds with JMP 0. That stops a rival, but does not
;strategy kill it, and it saves the Flag.
;assert CORESIZE == 8000

scan    add     #3, sight
sight   jmz     scan, last
        slt     #last-sight, sight      ; not this code
        jmp     scan
        slt     sight, #scan-sight
        jmp     scan
        mov     freeze, @sight
        jmp     scan
freeze  jmp     0, 0
last    end     scan
