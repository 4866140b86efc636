//! Recognises the code of standard libraries, allocators and language runtimes.

use std::sync::LazyLock;

use foldhash::HashMap;
use regex::Regex;

use crate::analysis::shorten_name;
use crate::stacks::{Frame, FrameTable, StringId, frames::extract_file_name};

/// Matches the file name of a library.
const LIBRARIES: &str = r"(?xi) ^(
    lib(c|m|dl|rt|pthread|stdc\+\+|c\+\+|c\+\+abi|gcc_s|unwind|gomp|jvm|phobos2?|druntime)([-.].*)?\.(so|dylib)(\..*)?
  | lib(std-|python[23]|system_|dyld|jemalloc|tcmalloc|mimalloc|heaptrack_).* | python[23][.0-9]*
  | ld-(linux|musl|2\.).* | linux-vdso.* | vgpreload_.* | vmlinux.* | \[(kernel\..*|vdso|v8)\] | node | dyld
  | (ntdll|kernel32|kernelbase|ucrtbase|msvc[pr]\w*|vcruntime\w*)\.dll
)$";

/// Matches a source path. Massif records only the file name, so the usual ones of glibc, C++ and Rust are listed too.
const FILES: &str = r"(?x)
    ^/usr/include/ | /include/c\+\+/ | ^/rustc/ | ^/rust/deps/ | (^|/)library/(core|alloc|std)/src/
  | ^<frozen\x20 | /lib/python[23][.0-9]*/([^/]+|[^/-]+/.+)$ | /src/(runtime|internal/bytealg)/[^/]+\.s$
  | ^( stl_\w+ | new_allocator | alloc_traits | allocator | allocated_ptr | basic_string | hashtable(_policy)?
     | unordered_(map|set) | unique_ptr | shared_ptr(_base)? | std_function | std_thread | predefined_ops )\.h$
  | ^(dl-[-\w]+|rtld|libc-start|libc_start_call_main)\.[ch]$
  | ^(vector|deque|list|basic_string|[io]?stream|sstream)\.tcc$ | ^(raw_vec|alloc|boxed|spec_\w+)\.rs$";

/// Matches a short function name. A program can have its own `core` or `alloc`, so their modules are listed.
const FUNCTIONS: &str = r"(?x)
    ^&?( std | __gnu_cxx | __cxxabiv1 | hashbrown | __rustc
       | core::(array|cell|char|clone|cmp|convert|fmt|hash|intrinsics|iter|mem|num|ops|option|ptr|result|slice|str|sync)
       | alloc::(alloc|borrow|boxed|collections|fmt|raw_vec|rc|slice|str|string|sync|vec) )::
  | ^operator\x20(new|delete)
  | ^( malloc | calloc | realloc | c?free | (posix_)?memalign | aligned_alloc | strn?dup | mem(cpy|move|set|cmp|chr)
     | _start | start_thread | clone3? | \(below\x20main\) | MAIN | GC | SYSTEM | OVERHEAD_of )($|@)
  | ^(_int_(malloc|free|realloc)|__libc_|__GI_|_dl_|_IO_|__cxa_|__(mem|str)\w+_(sse|avx|evex)|__rust_|__rdl_|runtime\.)
  | ^(javax?|jdk|sun)[./] | ^GHC\. | _\[k\]$";

/// Matches a function in Go's standard library, if its file is Go source.
const GO_FUNCTIONS: &str = r"(?x) ^(
    archive|bufio|bytes|cmp|compress|container|context|crypto|database|encoding|errors|fmt|hash|html|image|internal
  | io|iter|log|maps|math|mime|net|os|path|reflect|regexp|runtime|slices|sort|strconv|strings|sync|syscall|testing
  | text|time|unicode|unique|vendor|weak )[./]";

/// Matches a Rust method that the standard library implements for a primitive or generic type.
const RUST_BLANKET_METHODS: &str =
    r"^<(&(mut )?)?\[?([A-Z]|[iuf](\d+|size)|str|char|bool)\]?(>::| as (core|alloc|std)::)";

/// Matches file names that Rust's standard library shares with programs. Massif gives an inlined function neither a
/// module nor a directory, so one in such a file is taken for library code; if it is not, its caller gets its cost.
const RUST_INLINED_FILES: &str = r"(?x) ^(src/)?(
    mod|alloc|macros|string|str|slice|map|set|raw|node|append|(rustc_)?entry|iterator|collect|in_place_collect|range|accum
  | function|fmt|rt|num|option|result|rc|sync|clone|borrow|convert|backtrace|panic(king)? )\.rs$";

static PATTERNS: LazyLock<[Regex; 6]> = LazyLock::new(|| {
    [LIBRARIES, FILES, FUNCTIONS, GO_FUNCTIONS, RUST_BLANKET_METHODS, RUST_INLINED_FILES]
        .map(|pattern| Regex::new(pattern).expect("the constant patterns are valid"))
});

/// Classifies frames. Many frames share a string, so it caches the result for each.
#[derive(Default)]
pub(super) struct RuntimeClassifier {
    libraries: HashMap<StringId, bool>,
    files: HashMap<StringId, bool>,
    functions: HashMap<StringId, bool>,
}

impl RuntimeClassifier {
    /// Whether `frame` is in a standard library, an allocator or a runtime.
    pub fn is_runtime_frame(&mut self, frames: &FrameTable, frame: &Frame) -> bool {
        let [libraries, files, functions, go_functions, rust_blanket_methods, rust_inlined_files] = &*PATTERNS;
        let (library, file, name) =
            (frames.get_str(frame.library), frames.get_str(frame.file), frames.get_str(frame.function));
        // Folded stacks name code without a symbol after its library.
        let is_runtime_placeholder = || {
            name.strip_circumfix('[', ']')
                .is_some_and(|library| libraries.is_match(library) || libraries.is_match(name))
        };
        let is_unqualified = || name.split('<').next().is_some_and(|base| !base.is_empty() && !base.contains("::"));
        *self.libraries.entry(frame.library).or_insert_with(|| libraries.is_match(extract_file_name(library)))
            || *self.files.entry(frame.file).or_insert_with(|| files.is_match(file))
            || *self.functions.entry(frame.function).or_insert_with(|| {
                functions.is_match(&shorten_name(name))
                    || rust_blanket_methods.is_match(name)
                    || is_runtime_placeholder()
            })
            || ((file.ends_with(".go") || file.ends_with(".s")) && go_functions.is_match(name))
            || (file.ends_with(".rs") && is_unqualified() && rust_inlined_files.is_match(file))
    }
}
