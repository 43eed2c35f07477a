;redcode-94
;name Stone
;author matchyard
;strategy Drops a DAT on every fourth cell, in a scattered order. Small, so scanners find it late.
;assert CORESIZE % 4 == 0

step    equ     2236

aim     add.ab  #step, bomb
        mov.i   bomb, @bomb
        jmp     aim
bomb    dat     #0, #0
