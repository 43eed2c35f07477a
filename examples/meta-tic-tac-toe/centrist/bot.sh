# Likes the middle, then the corners, then the edges: first in its choice of board, then of tile.

boards=("${@:2:9}") master=${11} last=${12}
liking=(4 0 2 6 8 1 3 5 7)

choices=("${liking[@]}")
[[ $last != xx ]] && choices=("${last:1}" "${liking[@]}")

for board in "${choices[@]}"; do
  [[ ${master:board:1} == - ]] || continue
  for tile in "${liking[@]}"; do
    if [[ ${boards[board]:tile:1} == - ]]; then
      echo "$board$tile"
      exit
    fi
  done
done
