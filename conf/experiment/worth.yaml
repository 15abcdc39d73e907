defaults: [_rebuilt, _self_]

title: What a code is worth
draw: splh_bench.report.outputs.score_tables.seen_and_unseen
datasets: [mnist, cifar10, cifar100_resnet18]
grid:
  method: [itq, hcoh, splh, open_ridge]
  bits: [32]
  seed: [0, 1, 2]
variants:
  seen: {method: [itq, hcoh, splh, open_ridge, float_search, pq]}
  unseen: {method: [itq, hcoh, splh, open_ridge, float_search, pq], split: unseen, fold: [0, 1, 2, 3]}
  seen, asymmetric: {method: [itq, hcoh, splh], ranking: asymmetric}
  unseen, asymmetric: {method: [itq, hcoh, splh], ranking: asymmetric, split: unseen, fold: [0, 1, 2, 3]}
  seen, reranked: {method: [splh], rerank: 1000}
  unseen, reranked: {method: [splh], rerank: 1000, split: unseen, fold: [0, 1, 2, 3]}
