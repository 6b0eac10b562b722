print "leaving" append out.txt
quit
print "not reached" append out.txt
