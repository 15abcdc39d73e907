title: The paper
datasets: [cifar10, places205, mnist, cifar10_resnet18, cifar100_resnet18, mirflickr_tags, wiki, uci_digits]
parts: [table4, table5, table6, table7, fig3, fig4, fig5, fig6, fig7, fig8, fig9, fig10, fig11]
main: [table4, table5, table6]
# The report also shows whatever records there are of the rest.
contents:
  - title: Does SPLH reproduce?
    sections:
      The verdict on each of the paper's claims: [claims]
      Our scores beside the paper's (Tables IV to VI): [overview, table4, table5, table6]
      mAP as the stream goes on (Figs 3 to 6): [fig6, fig3, fig4, fig5]
      Precision among the first K items (Figs 7, 8, 10 and 11): [fig11, fig7, fig8, fig10]
      What each of SPLH's parameters does (Fig. 9): [fig9, rounds]
      Training time (Table VII): [table7]
  - title: Which method should you choose?
    intro: >-
      This part goes beyond the paper. Open ridge, Anchor ridge and Classifier are this project's own
      controls, and no published methods. Each is a ridge regression on the classes that is learned from
      running sums, and the first two use kernel features. Product quantisation (PQ) and float search use no
      labels, and show what you get without hashing.
    sections:
      Supervised hashing against PQ and float search: [worth]
      Every method after equal tuning: [leaderboard, tuned]
      Tasks, wrong labels, missing labels and a long tail: [robustness, no_tuning]
      The cost of searching, learning and re-encoding: [search_cost, online_cost, updates]
      Methods that search texts with images: [cross-modal]
  - title: Appendix
    sections:
      Other ways to read SPLH's paper: [readings]
      What kernel features add: [anchors, headroom, differences]
      Unseen classes, and classes that come in turn: [unseen, by_class]
      Ties, empty balls and distinct codes: [diagnostics]
unfolded: [claims, overview]
leaderboard: [leaderboard, robustness, cross-modal]
heading: SPLH and online hashing, measured
intro:
  - >-
    In our published runs, SPLH's mAP can be matched, but its lead over the baselines and its main
    ablation do not reproduce. The paper is Lin, Ji, Chen, Sun and Lin, "Similarity-Preserving Linkage
    Hashing for Online Image Retrieval", IEEE TIP 2020.
  - >-
    Our implementation's rounds and step size were chosen to match the paper's mAP. It is within 0.013 of that mAP
    at every code length on MNIST, and within 0.022 on rebuilt CIFAR-10 features. Its Precision@H2 is
    within 0.043 on CIFAR-10, but up to 0.241 lower on MNIST. Its lead does not reproduce on those CIFAR-10 features,
    where HCOH scores 0.737 at 32 bits and SPLH 0.720. On MNIST, HMOH, which the paper leaves out
    and which uses kernel features, scores 0.833 and SPLH 0.787.
