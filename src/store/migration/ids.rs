//! The job ids of format 1, which format 2 keeps, since users have published them.

use std::collections::BTreeMap;

use smile_learn::internal::{Identity, Part};

use crate::plan::JobKey;
use crate::protocol::Protocol;

/// The first release's classifiers. Its ids said nothing of who wrote a classifier, so an id names
/// the author only of a user's method with one of these names, and of a built-in one with any
/// other name.
const FIRST_BUILTINS: &str = "nb perceptron sgd ht rht hot hat smile smile_ga ob osb lnse \
    lnse_moa axgb no_change majority arf srp lb knn efdt softmax mlp blend smile_plus external";

/// The built-in revisions that changed results only under late or missing labels. With labels at
/// once, such a method keeps the ids that format 1 gave to the revision before.
const LATE_LABEL_REVISIONS: [(&str, u32); 2] = [("context", 1), ("smile_max", 1)];

/// How a job's key spells the parts of a method.
pub(crate) fn revisions_and_qualifiers(
    identity: &Identity,
    has_outside_code: bool,
    protocol: Protocol,
) -> (Vec<u32>, Vec<String>) {
    let mut revisions = Vec::new();
    let mut qualifiers = Vec::new();
    for (at, part) in identity.parts.iter().enumerate() {
        let Part { name, is_builtin, mut revision, is_detector, is_implied } = *part;
        // Format 1 asked a nested `smile_max` for two votes on each row, which a Python member
        // notices if it draws random numbers.
        let voted_twice = name == "smile_max" && at > 0 && has_outside_code;
        let is_unchanged = protocol.is_immediate() && !voted_twice;
        if is_builtin && is_unchanged && LATE_LABEL_REVISIONS.contains(&(name, revision)) {
            revision -= 1;
        }
        let author = if is_builtin { "built-in" } else { "own" };
        if is_detector || is_implied {
            if !is_builtin || revision > 0 {
                qualifiers.push(format!("{author} {name} {revision}"));
            }
        } else {
            revisions.push(revision);
            if is_builtin != FIRST_BUILTINS.split(' ').any(|known| known == name) {
                qualifiers.push(format!("{author} {name}"));
            }
        }
    }
    // Format 1 stored results in which a user's Rust learner was not told of arrivals as a member.
    let is_own_classifier = |part: &Part| !part.is_builtin && !part.is_detector;
    if !protocol.is_immediate()
        && !has_outside_code
        && identity.parts[1..].iter().any(is_own_classifier)
    {
        qualifiers.push("members get arrivals".to_owned());
    }
    (revisions, qualifiers)
}

/// The key of one of a method's stored results on each dataset, by the dataset's name.
pub(in crate::store) type StoredKeys<'a> = BTreeMap<&'a str, JobKey>;

pub(in crate::store) enum Comparison {
    Same,
    Different,
    /// One folder has no result of the method to compare.
    NoResults,
    /// The specs agree, but the method has code outside this program that cannot be compared.
    UnknownCode,
}

/// Whether two folders mean the same method, judged by their jobs' keys. A manifest of format 1
/// records no method's identity.
pub(in crate::store) fn compare(ours: &StoredKeys<'_>, theirs: &StoredKeys<'_>) -> Comparison {
    let Some(any) = ours.values().next().filter(|_| !theirs.is_empty()) else {
        return Comparison::NoResults;
    };
    let mut is_code_known = any.program.is_none();
    for (dataset, one) in ours {
        for (other_dataset, other) in theirs {
            // Revisions are spelt by the protocol, and the code's hash includes the columns' names.
            let has_same_spelling = one.protocol.is_immediate() == other.protocol.is_immediate();
            let parts =
                |key: &JobKey| (key.revisions.clone(), key.qualifiers.clone(), key.tuning.clone());
            if one.spec != other.spec
                || (has_same_spelling && parts(one) != parts(other))
                || (dataset == other_dataset && one.program != other.program)
            {
                return Comparison::Different;
            }
            is_code_known |= dataset == other_dataset || one.program == other.program;
        }
    }
    if is_code_known { Comparison::Same } else { Comparison::UnknownCode }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn part(name: &'static str, is_builtin: bool, revision: u32) -> Part {
        Part { name, is_builtin, revision, is_detector: false, is_implied: false }
    }

    fn spelt(parts: &[Part], has_outside_code: bool, delay: u64) -> (Vec<u32>, Vec<String>) {
        let identity = Identity { spec: String::new(), parts: parts.to_vec() };
        revisions_and_qualifiers(
            &identity,
            has_outside_code,
            Protocol { delay, ..Protocol::default() },
        )
    }

    #[test]
    fn a_users_method_and_its_built_in_namesake_differ_whichever_came_first() {
        for (name, own, builtin) in [("nb", "own nb", ""), ("later", "", "built-in later")] {
            let qualifiers = |is_builtin| spelt(&[part(name, is_builtin, 0)], false, 0).1.concat();
            assert_eq!([qualifiers(false), qualifiers(true)], [own, builtin]);
        }
    }

    #[test]
    fn only_results_that_late_labels_made_wrong_get_new_ids() {
        let revision =
            |revision, delay| spelt(&[part("context", true, revision)], false, delay).0[0];
        assert_eq!([revision(1, 0), revision(1, 5), revision(2, 0)], [0, 1, 2]);

        let nested = [part("robust", true, 0), part("smile_max", true, 1)];
        assert_eq!([false, true].map(|python| spelt(&nested, python, 0).0[1]), [0, 1]);

        let bagged = [part("ob", true, 0), part("mine", false, 0)];
        assert_ne!(spelt(&bagged, false, 5), spelt(&bagged, false, 0));
        assert_eq!(spelt(&bagged, true, 5), spelt(&bagged, true, 0));
        assert_eq!(spelt(&bagged[1..], false, 5), spelt(&bagged[1..], false, 0));
    }
}
