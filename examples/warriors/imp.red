;redcode-94
;name Imp Ring
;author matchyard
;strategy Three processes a third of the core apart, each writing the next one's instruction.
;strategy It is hard to kill, and seldom wins.
;assert CORESIZE % 3 == 2

third   equ     (CORESIZE+1)/3

        spl     last
        spl     middle
        jmp     ring
last    nop     0               ; so that the three set off in order
        jmp     ring+2*third
middle  jmp     ring+third
ring    mov.i   #0, third
