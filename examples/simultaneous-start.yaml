# The thesis's simultaneous start (section 2.6.2.1): the load peaks in all sites at once.
# That is 1,800 calls at the peak, so scale the rates down for a lab.
callLength: 60s

# The thesis repeats the experiment with several change intervals; this is that of its other one.
step: 30s
usersPerSecond: [1 to 15, 14 to 6]

sites:
  - name: tokyo
  - name: hong-kong
  - name: london
  - name: houston
