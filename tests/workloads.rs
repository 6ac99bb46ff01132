//! The benchmarks' scripts keep compiling. Running and timing them is left to `benches/compare`.

use std::process::Command;

use walkdir::WalkDir;

#[test]
fn every_benchmark_script_compiles() {
    let scratch = tempfile::tempdir().unwrap();
    for folder in ["benches/workloads", "benches/wide", "benches/compare/programs"] {
        let files = WalkDir::new(folder).into_iter().map(|entry| entry.unwrap().into_path());
        let extensions = ["relay", "gs", "rail", "syntrax"];
        let scripts: Vec<_> = files
            .filter(|path| path.extension().is_some_and(|e| extensions.iter().any(|x| e == *x)))
            .collect();
        assert!(!scripts.is_empty(), "{folder} has no scripts");

        for script in scripts {
            let mut build = Command::new(env!("CARGO_BIN_EXE_railyard"));
            build.arg("build").arg(&script).arg("-o").arg(scratch.path().join("out.rbc"));
            let built = build.output().unwrap();
            let problems = String::from_utf8_lossy(&built.stderr);
            assert!(built.status.success(), "{}: {problems}", script.display());
        }
    }
}
