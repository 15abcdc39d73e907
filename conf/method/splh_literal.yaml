defaults: [splh, _self_]

_target_: splh_bench.hashing.splh_literal.LiteralSPLH
label: SPLH (literal)
eta: 1.0
