defaults: [all, _self_]

title: Beyond the paper
main: [leaderboard, headroom]
parts: [headroom, anchors, unseen, by_class, diagnostics, readings, differences, leaderboard, updates, tuned,
  online_cost, worth, search_cost, rounds, no_tuning]
