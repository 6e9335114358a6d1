//! Recognises the files of NumPy and MATLAB, which are refused with the Python that loads them.

use std::path::Path;

use crate::stream::error::SourceError;

/// The refusal of a file that begins with `head`, if it holds arrays.
pub(super) fn refusal(head: &[u8], path: &Path) -> Option<SourceError> {
    let matlab = "a MATLAB file; in Python, with your names for X and y";
    Some(if head.starts_with(b"\x93NUMPY") {
        let what = "a NumPy file; in Python, if its last column is the class";
        explain(what, "numpy", "numpy.load", "data[:, :-1], data[:, -1]", path)
    } else if head.starts_with(b"MATLAB 7.3 MAT-file") {
        explain(matlab, "h5py", "h5py.File", r#"data["X"][:].T, data["y"][:].ravel()"#, path)
    } else if head.starts_with(b"MATLAB 5.0 MAT-file") || is_matlab_4(head) {
        explain(matlab, "scipy.io", "scipy.io.loadmat", r#"data["X"], data["y"].ravel()"#, path)
    } else {
        return None;
    })
}

/// The refusal of NumPy's archive of the arrays `features` and `labels`.
pub(super) fn npz_refusal(features: &str, labels: &str, path: &Path) -> SourceError {
    let what = "a NumPy archive; in Python, if these are its features and labels";
    explain(what, "numpy", "numpy.load", &format!("data[{features:?}], data[{labels:?}]"), path)
}

fn explain(what: &str, module: &str, load: &str, pair: &str, path: &Path) -> SourceError {
    // A JSON string is also a Python string.
    let path = serde_json::Value::from(path.to_string_lossy());
    SourceError::new(format!(
        "this is {what}, pass it as (X, y):\n\
         import {module}, smile_bench as sb; data = {load}({path})\n\
         print(sb.run(datasets=[({pair})], methods=[\"ht\"]).summary())"
    ))
}

/// Version 4 has no magic bytes. It begins with five integers: a type, the rows, the columns,
/// whether the matrix is complex, and the length of the name that follows.
fn is_matlab_4(head: &[u8]) -> bool {
    let (words, _) = head.as_chunks::<4>();
    [u32::from_le_bytes, u32::from_be_bytes].into_iter().any(|integer| {
        let &[kind, _, _, is_complex, length, ..] = words else { return false };
        let name = head[20..].get(..integer(length) as usize);
        integer(kind) < 1053
            && integer(is_complex) < 2
            && name.is_some_and(|name| matches!(name, [b'A'..=b'z', .., 0]))
    })
}
