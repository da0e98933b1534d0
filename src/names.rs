//! Enumerations whose variants have names for the command line and the bindings.

/// Declares a public enumeration with `ALL`, `name`, `Display` and `FromStr`.
macro_rules! named_enum {
    (
        $(#[$attribute:meta])*
        pub enum $type:ident as $noun:literal {
            $($(#[$variant_attribute:meta])* $variant:ident = $name:literal,)+
        }
    ) => {
        $(#[$attribute])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum $type {
            $($(#[$variant_attribute])* $variant,)+
        }

        impl $type {
            /// Every variant. A later release may add more at the end.
            pub const ALL: &'static [Self] = &[$(Self::$variant),+];

            /// The name that the command and the bindings use.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)+
                }
            }
        }

        impl core::fmt::Display for $type {
            fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
                f.pad(self.name())
            }
        }

        impl core::str::FromStr for $type {
            type Err = $crate::Error;

            fn from_str(name: &str) -> $crate::Result<Self> {
                Self::ALL.iter().copied().find(|known| known.name() == name).ok_or_else(|| {
                    let known = &concat!($(", ", $name),+)[2..];
                    $crate::error::error!(
                        InvalidOption, "unknown {} {name:?}; choose from {known}", $noun
                    )
                })
            }
        }
    };
}

pub(crate) use named_enum;
