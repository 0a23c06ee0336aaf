// C++ has bool already.
