# Read as a data file, so that recordings carry its hash from one target to the other.
turn: 21 deg
