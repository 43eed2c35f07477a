;redcode-88
;name Imp
;author matchyard
;strategy Walks through the core. When it tramples the Flag, the Flag becomes an imp too, and lives.
;assert 1

imp     mov     imp, imp+1
        end     imp
