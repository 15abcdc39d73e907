"""One sample, pair or chunk at a time, with no algebraic short cuts. Each returns the final W."""

import numpy as np


def sign(values):
    return np.where(values > 0, 1.0, -1.0)


def sigmoid(values):
    return 0.5 + 0.5 * np.tanh(values / 2)


def hcoh(W, X, targets, eta, chunk=1):
    W = W.copy()
    for start in range(0, len(X), chunk):
        x, b = X[start : start + chunk], targets[start : start + chunk]
        f = np.tanh(x @ W)
        W -= np.dot(x.T, eta / len(x) * (f - b) * (1 - f**2))
    return W


def osh_hinge(W, X, targets, eta):
    W = W.copy()
    for x, b in zip(X, targets, strict=True):
        W += np.outer(x, eta * b * (b * (x @ W) < 1))
    return W


def osh_boosting(W, X, targets, eta):
    W = W.copy()
    for x, b in zip(X, targets, strict=True):
        for j in range(W.shape[1]):
            W[:, j] += eta * b[j] * x * np.exp(-b[: j + 1] @ (x @ W[:, : j + 1]))
    return W


def adapthash(W, X, y, alpha, lam, eta):
    k = W.shape[1]
    for i in range(0, len(X) - 1, 2):
        u, v = X[i] @ W, X[i + 1] @ W
        differ = (u > 0) != (v > 0)
        s = 1 if y[i] == y[i + 1] else -1
        loss = differ.sum() - (1 - alpha) * k if s == 1 else alpha * k - differ.sum()
        if loss <= 0:
            continue
        offending = np.flatnonzero(differ if s == 1 else ~differ)
        worst_first = np.argsort(-np.maximum(abs(u), abs(v))[offending], kind="stable")
        chosen = np.isin(np.arange(k), offending[worst_first[: int(np.ceil(loss))]])
        fu, fv = 2 * sigmoid(u) - 1, 2 * sigmoid(v) - 1
        gradient = np.outer(X[i], (1 - fu**2) * fv) + np.outer(X[i + 1], (1 - fv**2) * fu)
        gradient *= (fu @ fv - k * s) * chosen
        W = W - eta * gradient - lam * W @ (W.T @ W - np.eye(k))
        W = W / np.linalg.norm(W, axis=0)
    return W


def squared_distances(X, anchors):
    return (X**2).sum(axis=1)[:, None] + (anchors**2).sum(axis=1) - 2 * X @ anchors.T


def okh_features(X, start_of_stream, n_anchors):
    anchors = start_of_stream[:n_anchors]
    width = squared_distances(start_of_stream, anchors).mean()
    return np.c_[np.exp(-squared_distances(X, anchors) / (2 * width**2)), np.ones(len(X))]


def okh(W, features, y, C, alpha):
    W, k = W.copy(), W.shape[1]
    for i in range(0, len(features) - 1, 2):
        x1, x2 = features[i], features[i + 1]
        u, v = x1 @ W, x2 @ W
        h1, h2 = sign(u), sign(v)
        similar = y[i] == y[i + 1]
        R = (h1 != h2).sum() if similar else alpha * k - (h1 != h2).sum()
        if R <= 0:
            continue
        offending = np.flatnonzero(h1 != h2 if similar else h1 == h2)
        weakest_first = np.argsort(np.minimum(abs(u), abs(v))[offending], kind="stable")
        flipped = offending[weakest_first[: int(np.ceil(R))]]
        in_first = abs(u[flipped]) <= abs(v[flipped])
        g1, g2 = h1.copy(), h2.copy()
        g1[flipped[in_first]] *= -1
        g2[flipped[~in_first]] *= -1
        E = np.outer(x1, g1 - h1) + np.outer(x2, g2 - h2)
        loss = (h1 - g1) @ u + (h2 - g2) @ v + np.sqrt(R)
        W += min(C, loss / (E**2).sum()) * E
    return W


def bsodh(W, X, y, chunk, lam, sigma, eta_s, eta_d):
    def sgn(values):  # rounding keeps a sum that is exactly 0 in theory at +1
        return np.where(values.round(7) >= 0, 1.0, -1.0)

    k = W.shape[1]
    stored = sgn(X[:chunk] @ W)
    for start in range(chunk, len(X), chunk):
        x, new_y, old_y = X[start : start + chunk], y[start : start + chunk], y[:start]
        same = new_y[:, None] == old_y
        S = np.where(same, k * eta_s, -k * eta_d)
        B = np.where(same.any(axis=1)[:, None], stored[same.argmax(axis=1)], sgn(x @ W))
        P = k * S @ stored + x @ W
        for i in range(k):
            others = np.arange(k) != i
            B[:, i] = sgn(P[:, i] - B[:, others] @ (stored[:, others].T @ stored[:, i]))
        stored = np.vstack([sgn(S.T @ B), B])
        W = sigma * np.linalg.solve(sigma * x.T @ x + lam * np.eye(x.shape[1]), x.T @ B)
    return W


def mihash_gradient(W, x, reservoir, neighbours, bins, A, exact):
    """Gradient of minus the mutual information, through the code of x alone."""
    k = W.shape[1]
    phi, phi_r = sigmoid(A * (x @ W)), sigmoid(A * (reservoir @ W))
    distances = (k - (2 * phi_r - 1) @ (2 * phi - 1)) / 2
    width = k / bins
    offsets = distances[:, None] - np.linspace(0, k, bins + 1)
    weights = np.maximum(0, 1 - abs(offsets) / width)
    slopes = -np.sign(offsets) * (abs(offsets) < width) / width

    def log(p):
        return np.log2(p, out=np.zeros_like(p), where=p > 0)

    by_distance = np.zeros(len(reservoir))
    for group in (neighbours, ~neighbours):
        if group.any():
            pointwise = log(weights[group].mean(axis=0)) - log(weights.mean(axis=0))
            by_distance[group] = slopes[group] @ pointwise / len(reservoir)
    by_phi = by_distance @ (-(2 * phi_r - 1) if exact else -phi_r / 2)
    return -np.outer(x, by_phi * A * phi * (1 - phi))


def mutual_information(codes, y):
    k = codes.shape[1]
    signs = np.where(codes, 1.0, -1.0)
    distances = np.minimum((k - signs @ signs.T) / 2, k - 1).astype(int)

    def entropy(sample):
        p = np.bincount(sample) / max(len(sample), 1)
        return -(p[p > 0] * np.log2(p[p > 0])).sum()

    total = 0.0
    for row, label in zip(distances, y, strict=True):
        near = y == label
        total += entropy(row) - near.mean() * entropy(row[near])
        total -= (~near).mean() * entropy(row[~near])
    return total / len(y)


def mihash(W, X, y, slots, size, A=10.0, theta=0.0):
    """`slots[t]` is the place in the reservoir that sample t takes; `size` or more for none."""
    W, published = W.copy(), W.copy()
    kept_X, kept_y = np.zeros((size, X.shape[1])), np.zeros(size, int)
    for t, (x, label) in enumerate(zip(X, y, strict=True)):
        if t >= size // 10:
            W -= mihash_gradient(W, x, kept_X[:t], kept_y[:t] == label, 16, A, exact=False)
        if slots[t] < size:
            kept_X[slots[t]], kept_y[slots[t]] = x, label
        if (t + 1) % 100 == 0:
            new, old = (
                mutual_information(kept_X[: t + 1] @ weights > 0, kept_y[: t + 1])
                for weights in (W, published)
            )
            if new - old > theta:
                published = W.copy()
    return published
