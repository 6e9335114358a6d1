//! The members of `smile_max` at each effort.
//!
//! The slower come first, so that no thread waits for one at a block's end.

pub(super) fn normal() -> String {
    format!("[{NORMAL}, {QUICK}]")
}

pub(super) fn high() -> String {
    format!("[{HIGH}, {QUICK}]")
}

const NORMAL: &str = "\
    robust(base=replay(base=spline_mlp(hidden=48), window=20000)), \
    robust(base=nca), \
    context(base=robust(base=replay(base=mlp(learning_rate=0.01), window=5000, draws=3))), \
    axgb(size=20, max_window=2000), \
    srp(size=6, features=sqrt)";

const HIGH: &str = "\
    robust(base=nca(k=25, window=3000, power=3)), \
    context(base=robust(base=replay(base=mlp(hidden=64, learning_rate=0.01, l2=0.0005, \
        average=2000), window=20000, draws=12))), \
    context(base=robust(base=replay(base=mlp(hidden=64, learning_rate=0.005), \
        window=20000, draws=12)), spans=[100, 1000]), \
    robust(base=nca(k=20, window=500, power=2)), \
    context(base=robust(base=replay(base=spline_mlp(hidden=48, learning_rate=0.01, l2=0.0005, \
        average=100), window=400, draws=6)), spans=[300]), \
    robust(base=replay(base=spline_mlp(hidden=64, learning_rate=0.01, average=2000), \
        window=20000, draws=8)), \
    context(base=arf(size=15, features=sqrt), spans=[30]), \
    robust(base=replay(base=mlp(hidden=64, learning_rate=0.01, l2=0.0005, average=400), \
        window=2000, draws=10)), \
    srp(size=10, features=sqrt)";

/// The quickest members, which end both pools.
const QUICK: &str = "\
    robust(base=replay(base=mlp(hidden=16), window=300, draws=2)), \
    context(base=robust(base=replay(base=mlp(hidden=16, learning_rate=0.03), \
        window=30, draws=1, recency=1)), spans=[30]), \
    robust(base=nca(k=5, window=150)), \
    robust(base=knn(k=1, window=8)), \
    reset(detector=rddm)";
