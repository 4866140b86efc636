//! `Selection::my_code`.

use costgraph_core::{Profile, formats::Document, stacks::Selection};

use crate::formats::{format_sums, open_testdata, parse};

fn select_my_code(mut document: Document) -> Profile {
    let total = document.profile.totals(document.profile.indices()).sum;
    document.select(&Selection { my_code: true, ..Selection::default() }).unwrap();
    crate::assert_close(document.profile.totals(document.profile.indices()).sum, total, "total");
    document.profile
}

#[test]
fn go_matches_pprof_restricted_to_package_main() {
    assert_eq!(
        format_sums(&select_my_code(open_testdata("pprof/orders-labels.pb.gz"))),
        "main.decodeOrders=230000000 main.isDuplicate=1140000000 main.validateOrders=30000000 main.writeReport=100000000"
    );
}

#[test]
fn only_the_functions_of_the_program_remain() {
    for (path, expected) in [
        ("heaptrack/sessions.zst", &["(runtime)", "main", "shop::"][..]),
        (
            "v8/catalog.cpuprofile",
            &["(runtime)", "(anonymous) (catalog.js", "find", "handle", "load", "record", "render"],
        ),
    ] {
        let profile = select_my_code(open_testdata(path));
        let names: Vec<_> = profile.centres().map(|centre| profile.name(centre)).collect();
        assert!(
            names.len() > 3 && names.iter().all(|name| expected.iter().any(|prefix| name.starts_with(prefix))),
            "{names:?}"
        );
    }
}

#[test]
fn names_alone_identify_cpp_and_rust_libraries() {
    let document = parse(
        "app::run;<str>::to_uppercase;alloc::vec::Vec<T,A>::push;__rust_realloc;[libc.so.6] 1
app::run;<&T as core::fmt::Debug>::fmt;<app::Id as core::fmt::Debug>::fmt;core::fmt::write 2
std::string shop::name(int);void std::sort<int*>(int*, int*);operator new(unsigned long);malloc 4
main;core::Engine::step();memcpy 8
main;freeze;[libcodec.so] 16
_start;do_page_fault_[k] 32
",
    );
    assert_eq!(
        format_sums(&select_my_code(document)),
        "(runtime)=32 <app::Id as core::fmt::Debug>::fmt=2 [libcodec.so]=16 app::run=1 core::Engine::step()=8 std::string shop::name(int)=4"
    );
}

#[test]
fn inlined_rust_frames_in_massif_go_to_the_program() {
    let document = parse(
        "desc: (none)\ncmd: ./app\ntime_unit: i\nsnapshot=0\ntime=1\nmem_heap_B=8\nmem_heap_extra_B=0\nmem_stacks_B=0
heap_tree=peak
n1: 8 (heap allocation functions)
 n1: 8 0x1: grow_amortized<alloc::alloc::Global> (mod.rs:550)
  n1: 8 0x1: push (string.rs:1458)
   n0: 8 0x1: app::cache::insert (mod.rs:7)
",
    );
    assert!(document.prefers_my_code() && !open_testdata("massif/imaging-bytes-stacks.massif").prefers_my_code());
    assert_eq!(format_sums(&select_my_code(document)), "app::cache::insert=8");
}
