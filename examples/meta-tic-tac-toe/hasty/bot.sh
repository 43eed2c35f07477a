# Takes the first empty tile of the board that it is sent to. It never checks whether that board
# is closed, so some of its moves are illegal: each costs it a point and the turn.

boards=("${@:2:9}") master=${11} last=${12}

if [[ $last == xx ]]; then
  before=${master%%-*}
  board=${#before}
else
  board=${last:1}
fi

before=${boards[board]%%-*}
echo "$board${#before}"
