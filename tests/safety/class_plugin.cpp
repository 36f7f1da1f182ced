/* Built twice: a vtable at the same offset, for a class under two names of one length. */
struct PLUGIN_CLASS {
   virtual ~PLUGIN_CLASS() = default;
};

extern "C" void *
make_object()
{
   return new PLUGIN_CLASS;
}
