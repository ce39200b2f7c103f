//! DXC's command line.

use crate::folder::{Folder, SHADER};

#[test]
fn preprocessing_has_an_old_and_a_new_spelling() {
    let folder = Folder::with(&[("a.hlsl", "__HLSL_VERSION __SHADER_TARGET_MAJOR __spirv__")]);
    folder.run("dxc -spirv -T ps_5_0 -P old.txt a.hlsl", 0);
    folder.run("dxc -P a.hlsl -Fi new.txt -Tps_6_0 -HV2018", 0);
    folder.run("dxc a.hlsl /spirv /T ps_6_0 -fvk-b-shift 1 all -P", 0);
    assert!(
        folder.text("old.txt").contains("2021 6 1") && folder.text("new.txt").contains("2018 6 __spirv__")
    );
    assert_eq!(folder.text("a.i"), folder.text("old.txt"));
}

#[test]
fn what_would_change_the_result_is_never_passed_over() {
    let folder = Folder::with(&[("a.hlsl", SHADER)]);
    folder.run("dxc -T ps_6_0 a.hlsl -Fo out", 1).says("DXIL is not supported");
    folder.run("dxc -spirv -T lib_6_3 a.hlsl -Fo out", 1).says("not supported");
    folder.run("dxc -spirv -T ps_6_0 a.hlsl -fspv-something-new", 2).says("unknown option");
    folder.run("dxc --help", 0).prints("-Fh FILE");
}
