label: Digit halves (demo data)
kind: demo
generator: splh_bench.data.generators.digit_halves
about:
  any: The "image" is the left half of a handwritten digit, and the "text" is its right half.
queries_per_class: 20
stream: 1500
checkpoint_every: 250
freeze_every: 250
