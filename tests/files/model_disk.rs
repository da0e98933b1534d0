use crate::model_file::cross_validated;
use proxfit::{ErrorKind, Model};
use std::fs;
use std::path::{Path, PathBuf};

fn empty_folder(name: &str) -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("model_disk").join(name);
    let _ = fs::remove_dir_all(&folder);
    fs::create_dir_all(&folder).unwrap();
    folder
}

#[test]
fn saving_replaces_the_file_whole_and_leaves_nothing_else() {
    let (folder, model) = (empty_folder("replace"), cross_validated());
    let path = folder.join("model");
    fs::write(&path, "the old model").unwrap();
    fs::hard_link(&path, folder.join("old")).unwrap();
    model.save(&path).unwrap();
    assert_eq!(Model::load(&path).unwrap(), model);
    assert_eq!(fs::read_to_string(folder.join("old")).unwrap(), "the old model");
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 2);
}

#[test]
fn a_reader_never_sees_half_a_file() {
    let (path, model) = (empty_folder("race").join("model"), cross_validated());
    model.save(&path).unwrap();
    std::thread::scope(|scope| {
        let write = || (0..5).for_each(|_| model.save(&path).unwrap());
        let writers = [scope.spawn(write), scope.spawn(write)];
        while writers.iter().any(|writer| !writer.is_finished()) {
            assert_eq!(Model::load(&path).unwrap(), model);
        }
    });
}

#[test]
fn errors_name_the_file() {
    let (folder, model) = (empty_folder("errors"), cross_validated());
    fs::write(folder.join("text"), "1 1:1\n").unwrap();
    for (error, kind, name) in [
        (model.save(folder.join("absent/model")).unwrap_err(), ErrorKind::Io, "absent"),
        (model.save(&folder).unwrap_err(), ErrorKind::Io, "errors"),
        (Model::load(folder.join("absent")).unwrap_err(), ErrorKind::Io, "absent"),
        (Model::load(folder.join("text")).unwrap_err(), ErrorKind::InvalidModel, "text"),
    ] {
        assert!(error.kind() == kind && error.message().contains(name), "{error}");
    }
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
}

#[cfg(unix)]
#[test]
fn saving_keeps_links_and_permissions() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let (folder, model) = (empty_folder("links"), cross_validated());
    let (link, target) = (folder.join("link"), folder.join("target"));
    symlink("target", &link).unwrap();
    model.save(&link).unwrap();
    fs::set_permissions(&target, fs::Permissions::from_mode(0o600)).unwrap();
    model.save(&link).unwrap();
    assert!(link.is_symlink());
    assert_eq!(Model::load(&target).unwrap(), model);
    assert_eq!(fs::metadata(&target).unwrap().permissions().mode() & 0o777, 0o600);
}

#[cfg(unix)]
#[test]
fn a_pipe_is_written_to_and_not_replaced() {
    let (pipe, model) = (empty_folder("pipe").join("pipe"), cross_validated());
    assert!(std::process::Command::new("mkfifo").arg(&pipe).status().unwrap().success());
    std::thread::scope(|scope| {
        scope.spawn(|| model.save(&pipe).unwrap());
        assert_eq!(Model::load(&pipe).unwrap(), model);
    });
    assert!(pipe.exists() && !pipe.is_file());
}
