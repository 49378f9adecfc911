//! The languages that are parsed. Adding one takes a row here and its grammar in `Cargo.toml`.

use super::SymbolKind::{self, Field, Function, Module, Type, Variable};
use crate::change::{file_name, stem_and_extension};

pub struct Language {
    pub extensions: &'static [&'static str],
    pub grammar: fn() -> tree_sitter::Language,
    /// Node kinds that define something, separated by spaces.
    pub definitions: &'static [(SymbolKind, &'static str)],
    /// Node kinds that import something.
    pub imports: &'static str,
}

const SCRIPT: &[(SymbolKind, &str)] = &[
    (
        Function,
        "function_declaration generator_function_declaration method_definition method_signature abstract_method_signature function_signature",
    ),
    (
        Type,
        "class_declaration abstract_class_declaration interface_declaration enum_declaration type_alias_declaration",
    ),
    (Field, "field_definition public_field_definition property_signature enum_assignment"),
    (Variable, "variable_declarator assignment_expression"),
];

const C_FAMILY: &[(SymbolKind, &str)] = &[
    (Function, "function_definition preproc_function_def"),
    (Type, "struct_specifier union_specifier enum_specifier class_specifier type_definition alias_declaration"),
    (Field, "field_declaration enumerator"),
    (Variable, "declaration preproc_def"),
];

const LANGUAGES: &[Language] = &[
    Language {
        extensions: &["py", "pyi"],
        grammar: || tree_sitter_python::LANGUAGE.into(),
        definitions: &[(Function, "function_definition"), (Type, "class_definition"), (Variable, "assignment")],
        imports: "import_statement import_from_statement future_import_statement",
    },
    Language {
        extensions: &["rs"],
        grammar: || tree_sitter_rust::LANGUAGE.into(),
        definitions: &[
            (Function, "function_item function_signature_item macro_definition"),
            (Type, "struct_item enum_item union_item trait_item type_item"),
            (SymbolKind::Extension, "impl_item"),
            (Module, "mod_item"),
            (Field, "field_declaration enum_variant"),
            (Variable, "const_item static_item"),
        ],
        imports: "use_declaration extern_crate_declaration",
    },
    Language {
        extensions: &["go"],
        grammar: || tree_sitter_go::LANGUAGE.into(),
        definitions: &[
            (Function, "function_declaration method_declaration method_elem"),
            (Type, "type_spec type_alias"),
            (Field, "field_declaration"),
            (Variable, "const_spec var_spec"),
        ],
        imports: "import_declaration",
    },
    Language {
        extensions: &["js", "jsx", "mjs", "cjs"],
        grammar: || tree_sitter_javascript::LANGUAGE.into(),
        definitions: SCRIPT,
        imports: "import_statement",
    },
    Language {
        extensions: &["ts", "mts", "cts"],
        grammar: || tree_sitter_typescript::LANGUAGE_TYPESCRIPT.into(),
        definitions: SCRIPT,
        imports: "import_statement",
    },
    Language {
        extensions: &["tsx"],
        grammar: || tree_sitter_typescript::LANGUAGE_TSX.into(),
        definitions: SCRIPT,
        imports: "import_statement",
    },
    Language {
        extensions: &["java"],
        grammar: || tree_sitter_java::LANGUAGE.into(),
        definitions: &[
            (Function, "method_declaration constructor_declaration"),
            (
                Type,
                "class_declaration interface_declaration enum_declaration record_declaration annotation_type_declaration",
            ),
            (Field, "field_declaration constant_declaration enum_constant"),
        ],
        imports: "import_declaration",
    },
    Language {
        extensions: &["c"],
        grammar: || tree_sitter_c::LANGUAGE.into(),
        definitions: C_FAMILY,
        imports: "preproc_include",
    },
    Language {
        extensions: &["h", "cc", "cpp", "cxx", "hh", "hpp", "hxx"],
        grammar: || tree_sitter_cpp::LANGUAGE.into(),
        definitions: C_FAMILY,
        imports: "preproc_include",
    },
    Language {
        extensions: &["cs"],
        grammar: || tree_sitter_c_sharp::LANGUAGE.into(),
        definitions: &[
            (Function, "method_declaration constructor_declaration"),
            (Type, "class_declaration interface_declaration struct_declaration enum_declaration record_declaration"),
            (Field, "field_declaration property_declaration enum_member_declaration"),
        ],
        imports: "using_directive",
    },
    Language {
        extensions: &["rb", "rake"],
        grammar: || tree_sitter_ruby::LANGUAGE.into(),
        definitions: &[
            (Function, "method singleton_method"),
            (Type, "class"),
            (Module, "module"),
            (Variable, "assignment"),
        ],
        imports: "",
    },
    Language {
        extensions: &["php"],
        grammar: || tree_sitter_php::LANGUAGE_PHP.into(),
        definitions: &[
            (Function, "function_definition method_declaration"),
            (Type, "class_declaration interface_declaration trait_declaration enum_declaration"),
            (Field, "property_element const_element enum_case"),
        ],
        imports: "namespace_use_declaration",
    },
    Language {
        extensions: &["kt"],
        grammar: || tree_sitter_kotlin_ng::LANGUAGE.into(),
        definitions: &[
            (Function, "function_declaration"),
            (Type, "class_declaration object_declaration"),
            (Field, "enum_entry class_parameter"),
            (Variable, "property_declaration"),
        ],
        imports: "import",
    },
];

impl Language {
    pub fn of(path: &str) -> Option<&'static Self> {
        let extension = stem_and_extension(file_name(path)).1;
        LANGUAGES.iter().find(|language| language.extensions.contains(&extension))
    }
}
