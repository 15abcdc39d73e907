title: Compare
heading: Results
datasets: [mnist]
standalone: true
parts: [main_table, curves, cost, sensitivity, ablation, retrieved]
