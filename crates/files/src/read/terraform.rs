//! Terraform files, read a directory at a time, since that is what shares locals and addresses.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use connectflow_hcl::File;
use itertools::Itertools;
use rayon::prelude::*;

use super::Inputs;
use super::discover::{Candidate, has_resource};
use crate::{Diagnostic, Item, Severity, Source};

pub fn is_hcl(candidate: &Candidate) -> bool {
    match &*candidate.source.extension() {
        "tf" | "tofu" => true,
        "yaml" | "yml" | "json" => false,
        _ => has_resource(&candidate.source.text),
    }
}

fn path(source: &Source) -> &Path {
    source.path.as_deref().unwrap_or(Path::new("-"))
}

/// Also gives the real path of each file that a resource read.
pub fn read(candidates: &[&Candidate]) -> (Inputs, HashSet<PathBuf>) {
    let loaded = Mutex::new(HashSet::new());
    let load = |path: &Path| {
        if !path.is_file() {
            return Err("there is no such file".to_owned());
        }
        let source = Source::open(path).map_err(|error| error.to_string())?;
        if let Ok(mut loaded) = loaded.lock() {
            loaded.extend(path.canonicalize());
        }
        source.check().map_err(|problem| problem.message.clone())?;
        Ok(source.text.clone())
    };

    let mut inputs = Inputs::default();
    let sources = candidates.iter().map(|candidate| &candidate.source);
    let readable = sources.filter(|source| {
        source
            .check()
            .map_err(|flaw| inputs.unreadable.push(flaw))
            .is_ok()
    });
    let roots = readable.into_group_map_by(|source| path(source).parent());
    for (_, sources) in roots.into_iter().sorted_by_key(|(directory, _)| *directory) {
        let files = sources.iter().map(|source| File {
            path: path(source),
            text: &source.text,
        });
        let root = connectflow_hcl::read(&files.collect_vec(), &load);
        for problem in root.problems {
            let (severity, list) = match problem.is_error() {
                true => (Severity::Error, &mut inputs.unreadable),
                false => (Severity::Warning, &mut inputs.warnings),
            };
            let message = match problem.path.is_empty() {
                true => problem.message,
                false => format!("{}: {}", problem.path, problem.message),
            };
            let diagnostic = Diagnostic::new(severity, message)
                .code(problem.code.as_str())
                .at(sources[problem.file], problem.span);
            list.push(problem.help.into_iter().fold(diagnostic, Diagnostic::help));
        }
        inputs
            .items
            .par_extend(root.objects.into_par_iter().map(|found| {
                let source = sources[found.file];
                Item::from_terraform(found, source)
            }));
    }
    (inputs, loaded.into_inner().unwrap_or_default())
}
