while read -r line; do
  legal=${line#*\"legal\":[\"}
  echo "${legal%%\"*}"
done
