title: The paper
datasets: [cifar10, places205, mnist, cifar10_resnet18, cifar100_resnet18, mirflickr_tags, wiki, uci_digits]
parts: [table4, table5, table6, table7, fig3, fig4, fig5, fig6, fig7, fig8, fig9, fig10, fig11]
main: [table4, table5, table6]
# The report also shows whatever records there are of the rest.
report: [claims, overview, table4, table5, table6, table7, fig3, fig4, fig5, fig6, fig7, fig8, fig9, fig10, fig11,
  worth, search_cost, leaderboard, robustness, no_tuning, cross-modal, online_cost, tuned, updates, differences, headroom, anchors, unseen, by_class, diagnostics,
  readings, rounds]
unfolded: [claims, overview]
leaderboard: [leaderboard, robustness, cross-modal]
heading: Does SPLH reproduce?
intro:
  - >-
    In our published runs, SPLH's mAP can be matched, but its lead over the baselines and its main
    ablation do not reproduce. The paper is Lin, Ji, Chen, Sun and Lin, "Similarity-Preserving Linkage
    Hashing for Online Image Retrieval", IEEE TIP 2020.
  - >-
    SPLH's authors published no code. Our implementation repeats the paper's updates ten times on each
    chunk, with a step size that was chosen to match the paper's mAP. It is within 0.013 of that mAP
    at every code length on MNIST, and within 0.022 on rebuilt CIFAR-10 features. Its Precision@H2 is
    within 0.043 on CIFAR-10, but up to 0.241 lower on MNIST. Its lead does not reproduce on those CIFAR-10 features,
    where HCOH scores 0.737 at 32 bits and SPLH 0.720. On MNIST, HMOH, which the paper leaves out
    and which uses kernel features, scores 0.833 and SPLH 0.787.
