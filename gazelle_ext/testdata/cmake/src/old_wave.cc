float sum(OldWave* wave) { return wave->total; }
