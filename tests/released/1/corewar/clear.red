spl 0
mov 1, <-2
