//! Short forms of function names.

use costgraph_core::analysis::{ShortNames, shorten_name};
use proptest::prelude::*;

#[test]
fn cpp_and_rust_names_keep_the_function_name() {
    for (name, expected) in [
        ("parse(char const*)", "parse"),
        ("shop::total(Cart) const &", "shop::total"),
        ("std::vector<int, std::allocator<int> > shop::load<int>(std::map<int, int>&)", "shop::load"),
        ("unsigned long const* find<3>(int)", "find"),
        ("std::_Rb_tree<int, std::less<int> >::_M_insert_<int>", "std::_Rb_tree::_M_insert_"),
        ("std::function<void (int)>::operator()(int) const", "std::function::operator()"),
        ("bool std::operator< <char>(std::string const&, char const*)", "std::operator<"),
        ("std::ostream& std::operator<< <std::char_traits<char> >(std::ostream&, char)", "std::operator<<"),
        ("Ptr<T>::operator->() const", "Ptr::operator->"),
        ("Grid<T>::operator[](int)", "Grid::operator[]"),
        ("Grid<T>::operator+=(int)", "Grid::operator+="),
        ("Ptr<T>::operator unsigned long() const", "Ptr::operator unsigned long"),
        ("operator new[](unsigned long)", "operator new[]"),
        ("operator new(unsigned long)", "operator new"),
        ("void (anonymous namespace)::run<int>(int)", "run"),
        ("run(int) const::{lambda(int, char)#2}::operator()(int, char) const", "run::{lambda#2}::operator()"),
        ("shop::name[abi:cxx11](int) [clone .isra.0] [clone .cold]", "shop::name"),
        ("decltype ((a)>(b)) pick<int>(int)", "pick"),
        ("void apply<&(Id::operator>(Id))>(int)", "apply"),
        ("non-virtual thunk to Shape::~Shape()", "Shape::~Shape"),
        ("shop::total(int)@plt", "shop::total@plt"),
        ("shop::total(int) (self)", "shop::total (self)"),
        ("alloc::raw_vec::RawVec<T,A>::grow_one", "alloc::raw_vec::RawVec::grow_one"),
        ("core::ptr::drop_in_place<alloc::vec::Vec<u8>>", "core::ptr::drop_in_place"),
        ("app::run::<u8>::{{closure}}", "app::run::{{closure}}"),
        ("main.(*Set[go.shape.[]string]).Add", "main.(*Set[...]).Add"),
        ("core::slice::<impl [T]>::sort", "core::slice::sort"),
        ("<alloc::boxed::Box<dyn Fn() -> u8> as core::ops::FnOnce<A>>::call_once", "alloc::boxed::Box::call_once"),
        ("<&T as core::fmt::Debug>::fmt", "&T::fmt"),
    ] {
        assert_eq!(shorten_name(name), expected);
    }
}

#[test]
fn other_names_are_unchanged() {
    for name in [
        "latency(ms)",
        "cache (old)",
        "size (int)",
        "hot path(s)",
        "(heap overhead)",
        "()",
        "a < b",
        "Vec<u8>",
        "<Main.sat_s1>",
        "mergeStats :: Int (Stats.hs:31:52-57)",
        "go :: Map (Int, Int)",
        "net/http.(*Server).Serve",
        "render (app.py:3)",
        "long solver.search(int)",
        "count(*)",
    ] {
        assert_eq!(shorten_name(name), name);
    }
}

proptest! {
    #![proptest_config(crate::create_proptest_config(2000))]

    #[test]
    fn a_name_never_grows_or_becomes_empty(name in r"(operator|::| as |->|é|[<>(){}\[\] a]){1,12}") {
        let short_name = shorten_name(&name);
        prop_assert!(!short_name.is_empty() && short_name.len() <= name.len());
    }
}

#[test]
fn overloads_stay_whole_in_a_set() {
    let names = ["shop::add(int)", "shop::add(long)", "shop::pay(int)"];
    let short_names = ShortNames::new(names);
    assert_eq!(names.map(|name| short_names.get(name)), ["shop::add(int)", "shop::add(long)", "shop::pay"]);
}
