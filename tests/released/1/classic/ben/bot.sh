echo $1 >> ben/data.txt
exit 1
