read -r sum < data.txt
while read -r line; do
  case $line in *'"moves":["rock'*) sum=$((sum + 1));; *'"moves":["paper'*) sum=$((sum * 2));; esac
  sum=$(((sum + 1) % 1009)); echo $sum > data.txt
  set -- rock paper scissors; shift $((sum % 3)); echo $1
done
