;name Imp
mov 0, 1
