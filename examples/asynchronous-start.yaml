# The thesis's asynchronous start (section 2.6.2.2): the load peaks in one site after another,
# so instances that one peak leaves behind can serve the next.
# That is over 1,200 calls at the peak, so scale the rates down for a lab.
callLength: 60s

step: 30s
usersPerSecond: [5 to 15, 14 to 5]

# The thesis varies the gap between Tokyo and Hong Kong, and keeps the other two at 120 s.
sites:
  - name: tokyo
  - name: hong-kong
    start: 120s
  - name: houston
    start: 240s
  - name: london
    start: 360s
