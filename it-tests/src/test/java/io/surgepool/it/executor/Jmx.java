package io.surgepool.it.executor;

import java.lang.management.ManagementFactory;
import java.util.Arrays;
import java.util.Map;
import java.util.stream.Collectors;
import javax.management.Attribute;
import javax.management.JMException;
import javax.management.MBeanAttributeInfo;
import javax.management.MBeanServer;
import javax.management.ObjectName;

/** The MBean server as a monitoring tool uses it. */
final class Jmx {
    static final MBeanServer SERVER = ManagementFactory.getPlatformMBeanServer();
    static final String WEB = "Catalina:type=Executor,name=web";

    private Jmx() {}

    static Object read(String bean, String attribute) throws JMException {
        return SERVER.getAttribute(new ObjectName(bean), attribute);
    }

    static void write(String bean, String attribute, Object value) throws JMException {
        SERVER.setAttribute(new ObjectName(bean), new Attribute(attribute, value));
    }

    static Object configure(String bean, String settings) throws JMException {
        return SERVER.invoke(
                new ObjectName(bean), "configure", new Object[] {settings}, new String[] {String.class.getName()});
    }

    static Map<String, MBeanAttributeInfo> attributes(String bean) throws JMException {
        return Arrays.stream(SERVER.getMBeanInfo(new ObjectName(bean)).getAttributes())
                .collect(Collectors.toMap(MBeanAttributeInfo::getName, info -> info));
    }
}
