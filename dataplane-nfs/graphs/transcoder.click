// The default chain's last stage: converts each flow to a codec that its receiver accepts.
// The local controller says which those are. To try it on a capture, write Transcoder(CODECS PCMA).

FromPort(0) -> CheckIPHeader -> Transcoder -> ToPort(0);
