print "skipped" append out.txt
label late
print "landed" append out.txt
if "1" then "include stop.inc"
print "not reached" append out.txt
