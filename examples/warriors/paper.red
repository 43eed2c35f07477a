;redcode-94
;name Paper
;author matchyard
;strategy Copies itself faster than a stone can bomb the copies.
;assert CORESIZE == 8000

        spl     1               ; four processes in step, one for each cell of a copy
        spl     1
first   spl     @0, 1783
        mov.i   }first, >first
second  spl     @0, 3109
        mov.i   }second, >second
