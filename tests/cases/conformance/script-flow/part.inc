variable k loop 2
label top
print "turn $k" append out.txt
next k
jump SELF top
