echo $1 >> ann/data.txt
exit 1
