//! The C API as C calls it. `cargo xtask dist --check` builds and runs `examples/c` against the real libraries.

#![expect(unsafe_code, reason = "the API takes raw pointers")]

use std::ffi::{CStr, c_char, c_void};
use std::{ptr, slice, thread};

use prismc_capi::*;

const RED: &CStr = c"float4 main() : SV_Target { return float4(1, 0, 0, 1); }";
type Call = unsafe extern "C" fn(*const Job, *mut *mut Outcome) -> Status;

fn job(source: &'static CStr, flags: &[*const c_char]) -> Job {
    Job {
        struct_size: size_of::<Job>(),
        name: c"main.hlsl".as_ptr(),
        data: source.as_ptr().cast(),
        size: source.count_bytes(),
        flags: flags.as_ptr(),
        flag_count: flags.len(),
        include: None,
        user: ptr::null_mut(),
    }
}

fn pixel() -> [*const c_char; 2] {
    [c"-T".as_ptr(), c"ps_5_0".as_ptr()]
}

/// The status, the output and the messages.
fn call(function: Call, job: *const Job) -> (Status, Option<Vec<u8>>, String) {
    let (mut result, mut size) = (ptr::null_mut(), usize::MAX);
    unsafe {
        let status = function(job, &mut result);
        let data = prismc_result_data(result, &mut size).cast::<u8>();
        let output = (!data.is_null()).then(|| {
            assert!(data.cast::<u32>().is_aligned() && data.add(size).read() == 0);
            slice::from_raw_parts(data, size).to_vec()
        });
        let messages = CStr::from_ptr(prismc_result_messages(result)).to_str().unwrap().to_owned();
        prismc_result_free(result);
        (status, output, messages)
    }
}

#[test]
fn threads_get_the_same_spirv() {
    let compile = || call(prismc_compile, &job(RED, &pixel()));
    let (status, spirv, messages) = compile();
    assert_eq!(
        (status, &spirv.as_ref().unwrap()[..4], &*messages),
        (Status::Ok, &b"\x03\x02\x23\x07"[..], "")
    );
    for worker in [(); 8].map(|()| thread::spawn(compile)) {
        assert_eq!(worker.join().unwrap().1, spirv);
    }
}

#[test]
fn text_and_reflection_come_back() {
    let text =
        |function, source| String::from_utf8(call(function, &job(source, &pixel())).1.unwrap()).unwrap();
    assert!(text(prismc_preprocess, c"#define TWO 2\nint x = TWO;").contains("= 2"));
    assert!(text(prismc_reflect, RED).contains("SV_Target"));
}

#[test]
fn the_status_tells_whose_fault_it_is() {
    let (status, output, messages) =
        call(prismc_compile, &job(c"float4 main() : SV_Target { return colour; }", &pixel()));
    assert_eq!((status, output), (Status::Input, None));
    assert!(messages.contains("main.hlsl:1:36"), "{messages}");
    assert_eq!(call(prismc_compile, &job(RED, &[c"--nonsense".as_ptr()])).0, Status::Usage);
}

#[test]
fn wrong_arguments_get_a_status_and_a_message() {
    let flags = pixel();
    let sound = || job(RED, &flags);
    let null_flag = [ptr::null()];
    let faulty = [
        (Job { struct_size: 0, ..sound() }, "struct_size"),
        (Job { data: ptr::null(), ..sound() }, "`data`"),
        (Job { size: usize::MAX, ..sound() }, "`size`"),
        (Job { flags: ptr::null(), ..sound() }, "`flags`"),
        (job(RED, &null_flag), "a flag"),
    ];
    for (job, word) in faulty.iter().map(|(job, word)| (&raw const *job, *word)).chain([(ptr::null(), "job")])
    {
        let (status, _, messages) = call(prismc_compile, job);
        assert!(status == Status::Usage && messages.contains(word), "{word}: {messages}");
    }
    unsafe {
        assert_eq!(prismc_compile(&sound(), ptr::null_mut()), Status::Ok);
        assert!(prismc_result_data(ptr::null(), ptr::null_mut()).is_null());
        prismc_result_free(ptr::null_mut());
    }
}

#[test]
fn a_later_header_works_until_it_sets_a_new_field() {
    #[repr(C)]
    struct Later(Job, usize);
    let flags = pixel();
    for (field, expected) in [(0, Status::Ok), (1, Status::Usage)] {
        let later = Later(Job { struct_size: size_of::<Later>(), ..job(RED, &flags) }, field);
        assert_eq!(call(prismc_compile, (&raw const later).cast()).0, expected);
    }
}

/// Logs each request into a `Vec<String>`.
unsafe extern "C" fn serve(log: *mut c_void, include: *mut Request) {
    unsafe {
        let name = CStr::from_ptr(prismc_include_name(include));
        let includers =
            (0..).map(|depth| prismc_include_includer(include, depth)).take_while(|name| !name.is_null());
        let includers: Vec<_> = includers.map(|name| CStr::from_ptr(name)).collect();
        (*log.cast::<Vec<String>>())
            .push(format!("{name:?} {} {includers:?}", prismc_include_is_angled(include)));
        let provide = |as_name: &CStr, text: &CStr| {
            prismc_include_provide(include, as_name.as_ptr(), text.as_ptr().cast(), text.count_bytes())
        };
        match name.to_bytes() {
            b"outer.h" => provide(c"lib/outer.h", c"#include <inner.h>"),
            b"inner.h" => provide(c"inner.h", RED),
            b"locked.h" => prismc_include_fail(include, c"the archive is locked".as_ptr()),
            _ => {}
        }
    }
}

#[test]
fn includes_go_through_the_callback() {
    let (flags, mut log) = (pixel(), Vec::<String>::new());
    let user = (&raw mut log).cast();
    let compile = |source| call(prismc_compile, &Job { include: Some(serve), user, ..job(source, &flags) });
    assert_eq!(compile(c"#include \"outer.h\"").0, Status::Ok);
    let (locked, absent) = (compile(c"#include \"locked.h\""), compile(c"#include \"absent.h\""));
    assert!(locked.0 == Status::Input && locked.2.contains("the archive is locked"), "{locked:?}");
    assert!(absent.0 == Status::Input && absent.2.contains("absent.h"), "{absent:?}");
    assert_eq!(log[..2], [r#""outer.h" 0 ["main.hlsl"]"#, r#""inner.h" 1 ["lib/outer.h", "main.hlsl"]"#]);
}
