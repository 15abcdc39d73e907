"""The methods after SPLH as plain float64 NumPy, item by item and pair by pair."""

import numpy as np
from scipy.spatial.distance import cdist


def sgn(values):
    return np.where(values > -1e-7, 1.0, -1.0)


def sweep(B, pull, coupling):
    B = B.copy()
    for j in range(B.shape[1]):
        others = np.arange(B.shape[1]) != j
        B[:, j] = sgn(pull[:, j] - B[:, others] @ coupling[others, j])
    return B


def ridge(A, B, penalty):
    return np.linalg.solve(A.T @ A + penalty * np.eye(A.shape[1]), A.T @ B)


def itq(V, R):
    for _ in range(51):
        left, _, right = np.linalg.svd(V.T @ sgn(V @ R))
        R = left @ right
    return R


def sdh(X, L, anchors, B, sigma=0.4, lam=1.0, delta=0.01, nu=1e-5):
    Phi = np.c_[np.exp(-cdist(X, anchors, "sqeuclidean") / (2 * sigma**2)), np.ones(len(X))]
    G, W = ridge(B, L, lam), ridge(Phi, B, delta)
    for _ in range(5):
        Q = L @ G.T + nu * Phi @ W
        for _ in range(10):
            B = sweep(B, Q, G @ G.T)
        G, W = ridge(B, L, lam), ridge(Phi, B, delta)
    return W


def oselh(W, X, L, codeword_of, C=1.0):
    W, counts = W.copy(), np.zeros(W.shape[1])
    for x, labels in zip(X, L, strict=True):
        for g in codeword_of[np.flatnonzero(labels)]:
            t = 1 - g * (x @ W) / (x @ x)
            counts += t < 0
            W += np.outer(x, g * np.clip(t, 0, C))
    return W, counts


def ohweu(P, Q, X, L, G, itq_projection, C=0.1):
    P, Q = P.copy(), Q.copy()
    for x, labels in zip(X, L, strict=True):
        g = np.sign(labels @ G)
        for A, v in ((Q, x), (P, np.sign(x @ itq_projection))):
            A += np.outer(v, g * np.minimum(C, 1 - g * (v @ A) / (v @ v)))
    return P, Q


def sdoh(W, X, y, chunk, eta=2.0, sigma=0.3, tol=1e-3):
    for start in range(0, len(X), chunk):
        x, labels, last = X[start : start + chunk], y[start : start + chunk], np.inf
        pairs = ~np.eye(len(x), dtype=bool)
        P = np.where(labels[:, None] == labels, 1, np.exp(-0.5 / sigma**2)) * pairs
        P /= P.sum()
        for _ in range(1000):
            H = np.tanh(x @ W)
            squares = (H * H).sum(axis=1)
            T = pairs / (1 + (squares[:, None] + squares - 2 * H @ H.T) / 4)
            Q = T / T.sum()
            divergence, M = P[pairs] @ np.log(P[pairs] / Q[pairs]), (P - Q) * T
            W = W - eta * x.T @ ((M.sum(axis=1)[:, None] * H - M @ H) * (1 - H * H))
            if last - divergence <= tol:
                break
            last = divergence
    return W


def foh(W, P, X, y, chunk, lam=0.6, sigma=0.8, eta_s=1.6, eta_d=0.2, theta=1.2, mu=0.5, tau=0.6):
    """The sum of every W. `P` is (classes, bits)."""
    k, L, total, old = W.shape[1], np.eye(len(P))[y], W, sgn(X[:chunk] @ W)
    for start in range(chunk, len(X), chunk):
        rows = slice(start, start + chunk)
        x, Ls, Le = X[rows], L[rows], L[:start]
        same = y[rows, None] == y[:start]
        S = np.where(same, eta_s, -eta_d)
        B = np.where(same.any(axis=1)[:, None], old[same.argmax(axis=1)], sgn(x @ W))
        B = sweep(B, k * S @ old + sigma * x @ W + theta * Ls @ P, old.T @ old)
        old = sgn(2 * k * S.T @ B - 2 * mu * Le @ P - old @ (B.T @ B))
        gram = mu * Le.T @ Le + theta * Ls.T @ Ls + tau * np.eye(len(P))
        P = np.linalg.solve(gram, mu * Le.T @ old + theta * Ls.T @ B)
        W = ridge(x, B, lam / sigma)
        total, old = total + W, np.vstack([old, B])
    return total


def bsodh_on_label_sets(W, X, L, chunk, lam=0.9, sigma=0.8, eta_s=1.2, eta_d=0.2):
    k, old = W.shape[1], sgn(X[:chunk] @ W)
    for start in range(chunk, len(X), chunk):
        x, labels = X[start : start + chunk], L[start : start + chunk]
        S = k * np.where(labels @ L[:start].T > 0, eta_s, -eta_d)
        same = (labels[:, None] == L[:start]).all(axis=2)
        B = np.where(same.any(axis=1)[:, None], old[same.argmax(axis=1)], sgn(x @ W))
        B = sweep(B, k * S @ old + x @ W, old.T @ old)
        W, old = ridge(x, B, lam / sigma), np.vstack([sgn(S.T @ B), B])
    return W
