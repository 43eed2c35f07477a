;redcode-94
;name Scanner
;author matchyard
;strategy Looks for code, and then sweeps the core from there: first with SPL to slow a paper down,
;strategy and then with DAT to kill it.
;assert CORESIZE == 8000

gap     equ     11

sight   dat     100, 100+gap
steps   dat     2*gap+2, 2*gap+2
scan    add.f   steps, sight
        sne.i   *sight, @sight
        jmp     scan
        mov.ab  sight, sight
sweep   mov.i   @weapon, >sight
        jmn.b   sweep, sight    ; until the sweep comes round to this code
        mov.ab  #done-sight, sight
        djn.b   sweep, #2
        mov.ab  #kill-weapon, weapon
weapon  jmp     sweep, stun
stun    spl     #0, 1
kill    dat     1, 1
done    end     scan
