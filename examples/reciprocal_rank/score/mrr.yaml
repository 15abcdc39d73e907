_target_: reciprocal_rank.ReciprocalRank
label: MRR
depth: 100
