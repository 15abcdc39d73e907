defaults: [osh, _self_]

label: OSH (released)
boosting: true
one_codeword: true
