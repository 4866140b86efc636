use costgraph_core::analysis::extract_module;
use proptest::prelude::*;

#[test]
fn modules_are_extracted_from_qualified_names() {
    for (name, module) in [
        ("Main.CAF", "Main"),
        ("GHC.IO.Encoding.CAF", "GHC.IO.Encoding"),
        ("Shop.Audit.CAF/main/Main.CAF", "Shop.Audit"),
        ("Shop.Audit.record/ser...", "Shop.Audit"),
        ("<GHC.TopHandler.sat_s47g>", "GHC.TopHandler"),
        ("<base:GHC.Base.sat_s1>", "GHC.Base"),
        ("main:Main.Chunk", "Main"),
        ("ghc-prim:GHC.Types.:", "GHC.Types"),
        ("ghc-prim:GHC.Tuple.(,)", "GHC.Tuple"),
        ("base:GHC.Base..", "GHC.Base"),
        ("containers-0.6.4.1:Data.IntMap.Internal.Bin", "Data.IntMap.Internal"),
        ("->>Data.Map.Map", "Data.Map"),
        ("Größe.Maß", "Größe"),
        ("alloc::vec::Vec<T>::push", "alloc::vec"),
        ("<app::store::Cache as core::ops::Drop>::drop", "app::store"),
        ("void solver::relax(std::vector<int>&)", "solver"),
        ("Grid::relax(int)", "Grid"),
        ("std::string app::name(int) const", "app"),
        ("pure @safe immutable(char)[] std.array.array!(std.conv.R).array(std.conv.R)", "std.array"),
        ("main.work", "main"),
        ("net/http.(*Server).Serve", "net/http"),
        ("github.com/a/b.Parse.func1", "github.com/a/b"),
        ("void std.array.Appender.put(int)", "std.array"),
    ] {
        assert_eq!(extract_module(name), Some(module), "{name}");
    }
}

#[test]
fn unqualified_names_have_no_module() {
    let names = ["", "Audit", "[]", "->(#,#)", ":", "I#", "ARR_WORDS", "main", "malloc (vg_replace_malloc.c:299)"];
    let stacks = ["load/main/Main.CAF", "categorise/loadCatalo...", "aVeryLongNameIndeed...", "SYSTEM,parseRequest"];
    let native = ["lookup.constprop.0", "lookup.part.0.cold", "std::string name(int)", "operator delete(void*)"];
    for name in names.into_iter().chain(stacks).chain(native) {
        assert_eq!(extract_module(name), None, "{name}");
    }
}

proptest! {
    #![proptest_config(crate::create_proptest_config(2000))]

    #[test]
    fn module_is_a_substring_of_the_name(name in "[aAé.:/<>( -]{0,12}") {
        prop_assert!(extract_module(&name).is_none_or(|module| !module.is_empty() && name.contains(module)));
    }
}
