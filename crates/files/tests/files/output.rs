use std::fs;

use connectflow_files::Output;

#[test]
fn nothing_is_written_if_one_file_cannot_be() {
    let directory = tempfile::tempdir().unwrap();
    let path = |name: &str| directory.path().join(name);
    fs::write(path("old"), "old").unwrap();
    fs::create_dir(path("taken")).unwrap();

    let mut output = Output::default();
    for name in ["old", "new/deep/file", "taken"] {
        output.add(path(name), "new");
    }
    assert!(output.commit().unwrap_err().to_string().contains("taken"));
    assert_eq!(fs::read_to_string(path("old")).unwrap(), "old");
    assert_eq!(directory.path().read_dir().unwrap().count(), 2);
}

#[test]
fn only_what_differs_is_replaced_and_a_link_stays_one() {
    let directory = tempfile::tempdir().unwrap();
    let path = |name: &str| directory.path().join(name);
    fs::write(path("same"), "new").unwrap();
    fs::write(path("target"), "old").unwrap();
    std::os::unix::fs::symlink("target", path("link")).unwrap();

    let mut output = Output::default();
    output.add(path("same"), "new");
    output.add(path("link"), "new");
    assert_eq!(output.commit().unwrap(), [path("link")]);
    assert!(path("link").is_symlink());
    assert_eq!(fs::read_to_string(path("target")).unwrap(), "new");
}
