;redcode-88
;name Stunner
;author matchyard
;strategy Paves the core with SPL 0. Whatever it covers splits for ever and never dies, the Flag included.
;assert 1

cursor  dat     #0, #0
pave    mov     stun, <cursor
        djn     pave, #CORESIZE-5
rest    jmp     rest
stun    spl     0
        end     pave
