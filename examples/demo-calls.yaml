# The demo's traffic: 90 s in all, about 120 calls, about 25 at once at the peak.
callLength: 12s

# The two sides share no codec, so every call needs the transcoder.
codecs:
  callers: [PCMU]
  callees: [PCMA]

# In each site. Two users make one call.
step: 6s
usersPerSecond: [0.35 to 0.75 by 0.2, 0.9, 1, 1, 1, 1, 1, 0.9 to 0.3 by 0.2]

sites:
  - name: tokyo
  - name: hong-kong
  - name: london
  - name: houston
