;redcode-88
;name Bomber
;author matchyard
;strategy Drops a DAT on every fourth cell, and gives no thought to the Flag.
;assert CORESIZE % 4 == 0

step    equ     2236

aim     add     #step, bomb
        mov     bomb, @bomb
        jmp     aim
bomb    dat     #0, #0
        end     aim
