defaults: [_rebuilt, _self_]

title: The cost of a search
draw: splh_bench.report.outputs.cost_figures.against_storage_and_search
datasets: [mnist, cifar10, cifar100_resnet18]
scores: [map, bytes_per_item, search_ms]
grid:
  method: [splh]
  bits: [32, 64, 128]
  seed: [0]
variants:
  Hamming: {method: [itq, splh, open_ridge, float_search, pq]}
  asymmetric: {ranking: asymmetric}
  top 1,000 reranked: {rerank: 1000}
