n_t: 2000
tuned:  # the authors' chunks hold 2,000 pairs, which is a whole small dataset
  file: {n_t: auto}  # a short stream needs shorter chunks
  wiki: {n_t: 400}
  uci_digits: {n_t: 300}
  digit_halves: {n_t: 250}
