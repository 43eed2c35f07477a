;name Stone
add #4, 3
mov 2, @2
jmp -2
dat 0, 0
